import { isCoreProvider, type ProviderIdentity } from "../provider.ts";
import type { Release, UpgradeInfo } from "../releases/survey.ts";
import { compareVersions, isStable, type Version } from "../releases/version.ts";

const maxMinors = 3;
const enforcedFrom = "1.10.0";

/** The providers that Cluster API itself ships, to which its limit of three minor versions applies. */
export function hasSkewLimit(provider: ProviderIdentity): boolean {
  const { providerName, type } = provider;
  const kubeadm =
    providerName === "kubeadm" && (type === "BootstrapProvider" || type === "ControlPlaneProvider");
  return kubeadm || isCoreProvider(provider);
}

/** As in clusterctl, the major version is not looked at. */
const tooFar = (from: Version, to: Version) => to.minor > from.minor + maxMinors;

export function clusterctlRefuses(from: Version, to: Version): boolean {
  return tooFar(from, to) && from.semver.compare(enforcedFrom) >= 0;
}

/**
 * The fewest releases to stop at on the way to `target`, or `undefined` if there is no way. All are on the
 * target's contract, since one clusterctl upgrades to one contract only.
 */
export function stopsBefore(target: Release, { installed, newer }: UpgradeInfo): Version[] | undefined {
  const usable = newer.filter(
    (release) =>
      isStable(release) && release.contract === target.contract && compareVersions(release, target) < 0,
  );
  const stops = [];
  for (let from = installed; tooFar(from, target);) {
    const stop = usable.findLast((release) => !tooFar(from, release));
    if (!stop || compareVersions(stop, from) <= 0) return undefined;
    stops.push(stop);
    from = stop;
  }
  return stops;
}
