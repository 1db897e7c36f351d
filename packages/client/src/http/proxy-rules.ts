import { BlockList, isIP } from "node:net";
import type { Environment } from "../config/model.ts";
import { addressOf } from "./address.ts";

/** Whether `host` is the address `range`, or is inside it if it is in CIDR form. */
function inRange(host: string, range: string): boolean {
  const [network = "", prefix] = range.split("/");
  const version = isIP(network);
  const allBits = version === 4 ? 32 : 128;
  const bits = prefix === undefined ? allBits : Number(/^\d+$/.exec(prefix)?.[0]);
  if (version === 0 || version !== isIP(host) || !(bits <= allBits)) return false;
  const family = version === 4 ? "ipv4" : "ipv6";
  const list = new BlockList();
  list.addSubnet(network, bits, family);
  return list.check(host, family);
}

function isExempt(url: URL, rule: string): boolean {
  const { host, port } = addressOf(url);
  if (rule === "*" || inRange(host, rule)) return true;
  const [, bracketed, plain, rulePort] = /^(?:\[(.+)\]|([^:]+))(?::(\d+))?$/.exec(rule) ?? [];
  const name = bracketed ?? plain;
  if (!name || (rulePort && Number(rulePort) !== port)) return false;
  if (isIP(host)) return inRange(host, name);
  const domain = name.replace(/^\*\./, ".");
  return domain.startsWith(".") ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}

/** The proxy that Go's HTTP client, and so kubectl, would choose. Loopback never goes through one. */
export function proxyFromEnvironment(url: URL, env: Environment): string | undefined {
  const proxy =
    url.protocol === "https:" ? env.HTTPS_PROXY || env.https_proxy : env.HTTP_PROXY || env.http_proxy;
  if (!proxy || url.hostname === "localhost") return undefined;
  const rules = ["127.0.0.0/8", "::1", ...(env.NO_PROXY || env.no_proxy || "").toLowerCase().split(",")];
  return rules.some((rule) => isExempt(url, rule.trim())) ? undefined : proxy;
}
