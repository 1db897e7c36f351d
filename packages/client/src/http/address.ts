const defaultPorts: Readonly<Record<string, number>> = { "http:": 80, "https:": 443 };
const socksPort = 1080;

/** A URL's host, without the brackets of an IPv6 address, and its port. */
export function addressOf(url: URL): { readonly host: string; readonly port: number } {
  return {
    host: url.hostname.replace(/^\[|\]$/g, ""),
    port: Number(url.port) || (defaultPorts[url.protocol] ?? socksPort),
  };
}
