import type { Client } from "@kubeloom/api";
import { Node } from "@kubeloom/api/core";
import pMap from "p-map";
import { Random, range } from "./random.ts";

const machines = [
  { type: "m6i.large", arch: "amd64", cpu: 2, gib: 8 },
  { type: "m6i.2xlarge", arch: "amd64", cpu: 8, gib: 32 },
  { type: "c7g.4xlarge", arch: "arm64", cpu: 16, gib: 32 },
  { type: "r6i.8xlarge", arch: "amd64", cpu: 32, gib: 256 },
];

const kubeletConditions = [
  ["MemoryPressure", "False", "KubeletHasSufficientMemory", "kubelet has sufficient memory available"],
  ["DiskPressure", "False", "KubeletHasNoDiskPressure", "kubelet has no disk pressure"],
  ["PIDPressure", "False", "KubeletHasSufficientPID", "kubelet has sufficient PID available"],
  ["Ready", "True", "KubeletReady", "kubelet is posting ready status"],
] as const;

function imagePool(random: Random) {
  return range(200, (i) => {
    const repository = `images.example.com/team-${i % 20}/service-${i}`;
    const names = [
      `${repository}@sha256:${random.hex(64)}`,
      `${repository}:v1.${random.below(40)}.${random.below(9)}`,
    ];
    return { names, sizeBytes: 5e6 + random.below(9e8) };
  });
}

/** The three writes that make a node, each by the component that would make it. */
function nodeWrites(i: number, random: Random, images: ReturnType<typeof imagePool>) {
  const { type, arch, cpu, gib } = random.pick(machines);
  const zone = `eu-west-1${random.pick(["a", "b", "c"])}`;
  const address = `10.${i >> 8}.${i & 255}.${1 + random.below(250)}`;
  const name = `ip-${address.replaceAll(".", "-")}.eu-west-1.example.com`;
  const instance = `i-${random.hex(17)}`;
  const memory = gib * 1_010_000 + random.below(4) * 12;
  const resources = {
    "ephemeral-storage": "104845292Ki",
    "hugepages-1Gi": "0",
    "hugepages-2Mi": "0",
    pods: "110",
  };
  const [started, heartbeat] = [random.time(), random.time()].sort();
  const version = `v1.34.${random.below(3)}`;
  const kubelet = {
    metadata: {
      name,
      labels: {
        "kubernetes.io/arch": arch,
        "kubernetes.io/hostname": name,
        "kubernetes.io/os": "linux",
        "example.com/pool": `pool-${random.below(40)}`,
        "example.com/capacity": random.pick(["spot", "on-demand"]),
        "example.com/batch": String(Math.floor(i / 1000)),
      },
      annotations: { "volumes.kubernetes.io/controller-managed-attach-detach": "true" },
    },
    status: {
      capacity: { ...resources, cpu: String(cpu), memory: `${memory}Ki` },
      allocatable: { ...resources, cpu: `${cpu * 1000 - 70}m`, memory: `${memory - 690_000}Ki` },
      addresses: [
        { type: "InternalIP", address },
        { type: "Hostname", address: name },
      ],
      conditions: kubeletConditions.map(([kind, status, reason, message]) => ({
        type: kind,
        status,
        reason,
        message,
        lastHeartbeatTime: heartbeat,
        lastTransitionTime: started,
      })),
      daemonEndpoints: { kubeletEndpoint: { Port: 10250 } },
      nodeInfo: {
        architecture: arch,
        bootID: random.uuid(),
        machineID: random.hex(32),
        systemUUID: random.uuid(),
        containerRuntimeVersion: "containerd://2.1.4",
        kernelVersion: `6.12.${40 + random.below(3)}`,
        kubeProxyVersion: "",
        kubeletVersion: version,
        operatingSystem: "linux",
        osImage: "Example Linux 12",
      },
      images: [...new Set(range(9 + random.below(7), () => random.pick(images)))].sort(
        (a, b) => b.sizeBytes - a.sizeBytes,
      ),
    },
  };
  const cloudLabels = {
    "node.kubernetes.io/instance-type": type,
    "topology.kubernetes.io/region": "eu-west-1",
    "topology.kubernetes.io/zone": zone,
  };
  const cidr = `100.${64 + (i >> 8)}.${i & 255}.0/24`;
  const patches = {
    "cloud-controller-manager": {
      metadata: { labels: cloudLabels },
      spec: { providerID: `aws:///${zone}/${instance}` },
    },
    "kube-controller-manager": {
      metadata: { annotations: { "node.alpha.kubernetes.io/ttl": "0" } },
      spec: { podCIDR: cidr, podCIDRs: [cidr], taints: null },
    },
  };
  return { kubelet, patches };
}

/** Stores Nodes of about 6 kB with three field managers. Each thousand has its own `example.com/batch` label. */
export async function storeNodes(client: Client, count: number, seed: number): Promise<void> {
  const random = new Random(seed);
  const images = imagePool(random);
  const store = async ({ kubelet, patches }: ReturnType<typeof nodeWrites>) => {
    await client.create(Node, kubelet, { fieldManager: "kubelet" });
    for (const [fieldManager, body] of Object.entries(patches)) {
      await client.patch(Node, kubelet.metadata, { type: "merge", body }, { fieldManager });
    }
  };
  await pMap(
    range(count, (i) => nodeWrites(i, random, images)),
    store,
    { concurrency: 32 },
  );
}
