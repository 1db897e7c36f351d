import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { aws, core, kubeadm, metadataFor } from "../fixtures.ts";
import { githubReleases, planUpgrades } from "../index.ts";

/** A local server whose `answer` gives `[status, headers, body]`, or nothing to keep the client waiting. */
async function serve(answer) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(`${request.url} ${request.headers.authorization ?? "anonymous"}`);
    const [status, headers, body] = answer(request) ?? [];
    if (status)
      response.writeHead(status, headers).end(typeof body === "object" ? JSON.stringify(body) : body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

const firstPage = "/repos/kubernetes-sigs/cluster-api/releases?per_page=100";
const plan = (api, options, providers = [core("v1.13.0"), kubeadm("v1.13.0"), aws("v2.0.0")]) =>
  planUpgrades(providers, { source: githubReleases({ apiUrl: api.url, token: "secret", ...options }) });

async function serveGitHub() {
  const files = await serve(() => [200, {}, metadataFor({ "v1.13": "v1beta2", "v1.14": "v1beta2" })]);
  const asset = () => ({
    name: "metadata.yaml",
    url: `${api.url}/assets/1`,
    browser_download_url: `${files.url}/public`,
  });
  const release = (tag_name, draft = false) => ({
    tag_name,
    draft,
    assets: [{ name: "core-components.yaml" }, asset()],
  });
  const api = await serve(({ url, headers }) => {
    if (url === firstPage) return [301, { location: "/moved" }];
    const link = `<${api.url}/end>; rel="last", <${api.url}/second>; rel="next"`;
    if (url === "/moved") return [200, { link }, [release("v1.14.9", true), release("v1.13.0")]];
    if (url === "/second") return [200, {}, [release("v1.14.2")]];
    if (url === "/assets/1" && headers.accept === "application/octet-stream")
      return [302, { location: `${files.url}/signed` }];
    return [404];
  });
  return { api, files };
}

test("pages and redirects are followed, drafts left out, and the token stays with the API", async () => {
  const { api, files } = await serveGitHub();
  const { plans, warnings } = await plan(api);
  expect(plans[0].items.map(({ nextVersion }) => nextVersion)).toEqual(["v1.14.2", "v1.14.2", undefined]);
  expect(warnings).toMatchObject([{ reason: "NoRepository", label: "infrastructure-aws" }]);
  expect(api.requests.filter((request) => !request.includes("aws"))).toEqual(
    [firstPage, "/moved", "/second", "/assets/1"].map((url) => `${url} Bearer secret`),
  );
  expect(files.requests).toEqual(["/signed anonymous"]);
});

test("without a token, files come from their public address", async () => {
  const { api, files } = await serveGitHub();
  await plan(api, { token: "" });
  expect(files.requests).toEqual(["/public anonymous"]);
});

test("a next page on another host is not asked for", async () => {
  const other = await serve(() => [200, {}, []]);
  const api = await serve(() => [200, { link: `<${other.url}/2>; rel="next"` }, []]);
  await expect(plan(api)).rejects.toThrow("the next page is on another host");
  expect(other.requests).toEqual([]);
});

const inAnHour = String(Math.floor(Date.now() / 1000) + 3600);

test.for([
  [
    [403, { "x-ratelimit-remaining": "0", "x-ratelimit-reset": inAnHour }],
    "RateLimited",
    /rate limit .* \d\d min, or set GITHUB_TOKEN/,
  ],
  [[429, { "retry-after": "120" }], "RateLimited", /try again in 2 min/],
  [[403, {}, { message: "You have exceeded a secondary rate limit." }], "RateLimited", /1 min/],
  [[401, {}], "Unauthorized", /answered 401; check GITHUB_TOKEN/],
])("refusal %# ends the plan, and nothing more is asked", async ([answer, reason, message]) => {
  const api = await serve(() => answer);
  await expect(plan(api, { token: "" })).rejects.toMatchObject({
    reason,
    message: expect.stringMatching(message),
  });
  expect(api.requests).toHaveLength(1);
});

test("a server error is tried again", async () => {
  const api = await serve(() => (api.requests.length === 1 ? [502] : [200, {}, [{ tag_name: "v1.0.0" }]]));
  expect(await githubReleases({ apiUrl: api.url, token: "" })("cluster-api").versions({})).toEqual([
    "v1.0.0",
  ]);
});

test.for([
  [() => [200, {}, "<html>"], {}, "page 1 is not a list of releases"],
  [
    ({ headers }) => [200, { link: `<http://${headers.host}/again>; rel="next"` }, []],
    {},
    "more than 50 pages",
  ],
  [() => undefined, { timeoutMs: 20 }, "no answer within 20 ms"],
  [() => [404], { token: "sec\nret" }, /^the GitHub token has characters that no token has$/],
])("failure %# names its cause", async ([answer, options, message]) => {
  await expect(plan(await serve(answer), options, [core("v1.13.0")])).rejects.toThrow(message);
});

test("a signal cancels a request", async () => {
  const controller = new AbortController();
  const api = await serve(() => controller.abort(new Error("enough")));
  const source = githubReleases({ apiUrl: api.url, token: "" });
  await expect(source("cluster-api").versions({ signal: controller.signal })).rejects.toThrow(/^enough$/);
});
