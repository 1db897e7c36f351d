import { readFile } from "node:fs/promises";
import { validateHeaderValue } from "node:http";
import { createSecureContext } from "node:tls";
import { messageOf } from "@kubeloom/api";
import type { Selection, UserEntry } from "../config/model.ts";
import type { Identity } from "../http/connection.ts";
import { createAuthProvider } from "./auth-provider.ts";
import { type Issued, type PluginContext, runExecPlugin } from "./exec-plugin.ts";

export interface Credentials extends Identity {
  readonly authorization: string | undefined;
  /** From this time on (in epoch milliseconds), new ones are fetched while these stay in use. */
  readonly renewAt: number;
  /** From this time on, requests wait for new ones. */
  readonly expiresAt: number;
}

/** As in client-go. */
const rereadMs = 60_000;
const renewEarlyMs = 30_000;

async function readPem(file: string | undefined, base64: string | undefined): Promise<string | undefined> {
  if (!file) return base64 ? Buffer.from(base64, "base64").toString() : undefined;
  const pem = await readFile(file, "utf8");
  // A file is empty while it is rewritten. Node would take that for no certificate, or for its own roots.
  if (!pem) throw new Error(`the file ${file} is empty`);
  return pem;
}

async function readAuthorization({
  token,
  tokenFile,
  username,
  password,
}: UserEntry): Promise<string | undefined> {
  if (tokenFile) {
    // The file wins, and a token beside it stands in while the file cannot be read.
    const text = await readFile(tokenFile, "utf8").catch((error: unknown) => token ?? Promise.reject(error));
    const current = text.trim() || token;
    if (!current) throw new Error(`the token file ${tokenFile} is empty`);
    return `Bearer ${current}`;
  }
  if (token) return `Bearer ${token.trim()}`;
  return username ? `Basic ${Buffer.from(`${username}:${password ?? ""}`).toString("base64")}` : undefined;
}

function impersonationHeaders(user: UserEntry): Record<string, string[]> {
  const escapeKey = (key: string) => encodeURIComponent(key).replaceAll("(", "%28").replaceAll(")", "%29");
  const named: [string, readonly (string | undefined)[] | undefined][] = [
    ["user", [user.impersonateUser]],
    ["uid", [user.impersonateUid]],
    ["group", user.impersonateGroups],
  ];
  for (const [key, values] of Object.entries(user.impersonateExtra ?? {}))
    named.push([`extra-${escapeKey(key)}`, values]);
  const headers: Record<string, string[]> = {};
  for (const [name, values = []] of named) {
    // Node sends a byte for each character, and the server reads UTF-8.
    const encoded = values.flatMap((value) => (value ? Buffer.from(value).toString("latin1") : []));
    if (encoded.length > 0) headers[`impersonate-${name.toLowerCase()}`] = encoded;
  }
  return headers;
}

function assemble(user: UserEntry, issued: Issued, ca: string | undefined): Credentials {
  const { authorization, cert, key } = issued;
  const headers = { ...impersonationHeaders(user), ...(authorization && { authorization }) };
  for (const [name, value] of Object.entries(headers)) validateHeaderValue(name, String(value));
  const now = Date.now();
  const { expiresAt = now + rereadMs } = issued;
  const leadMs = issued.expiresAt === undefined ? 0 : Math.min(renewEarlyMs, (expiresAt - now) / 2);
  try {
    // Like Go, trust any certificate that is listed, not only a root.
    const secureContext = createSecureContext({ ca, cert, key, allowPartialTrustChain: true });
    const tlsKey = `${ca}\n${cert}`;
    return { headers, authorization, secureContext, tlsKey, expiresAt, renewAt: expiresAt - leadMs };
  } catch (error) {
    throw new Error(`the client certificate or its key cannot be used: ${messageOf(error)}`);
  }
}

/** A function that reads a user's credentials afresh, with kubectl's order of precedence. */
export function credentialSource(
  selection: Selection,
  context: Omit<PluginContext, "cluster" | "ca"> & { readonly overTls: boolean },
): () => Promise<Credentials> {
  const { cluster, user, source } = selection;
  const askProvider = createAuthProvider(selection);
  return async () => {
    // kubectl sends no credentials in the clear.
    if (!context.overTls) return assemble(user, {}, undefined);
    const ca = await readPem(cluster.caFile, cluster.caData);
    const cert = await readPem(user.certFile, user.certData);
    const key = cert && (await readPem(user.keyFile, user.keyData));
    const authorization = await readAuthorization(user);
    let issued: Issued = { authorization, cert, key };
    if (user.exec) {
      if (!authorization && !cert) issued = await runExecPlugin(user.exec, { ...context, cluster, ca });
    } else if (!authorization && (user.authProvider || source)) {
      const provided = await askProvider();
      issued = provided.cert ? provided : { ...provided, cert, key };
    }
    return assemble(user, issued, ca);
  };
}
