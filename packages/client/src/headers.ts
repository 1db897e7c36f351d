import type { Resource } from "@kubeloom/api";

/** The headers of a request for whole objects, or for the server's metadata-only form. */
export function headersFor(
  { metadataOnly }: Pick<Resource, "metadataOnly">,
  suffix: "" | "List" = "",
): Record<string, string> {
  return {
    accept: metadataOnly
      ? `application/json;as=PartialObjectMetadata${suffix};g=meta.k8s.io;v=v1`
      : "application/json",
    "user-agent": "kubeloom",
    // Receiving a large list in small TLS records costs more than inflating it, even on loopback.
    ...(suffix === "List" && { "accept-encoding": "gzip" }),
  };
}
