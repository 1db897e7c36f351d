const group = "cluster.open-cluster-management.io";

export const clusterSetLabel = `${group}/clusterset`;
export const placementLabel = `${group}/placement`;
export const placementRuleLabel = `${group}/placementrule`;
export const groupNameLabel = `${group}/decision-group-name`;
export const groupIndexLabel = `${group}/decision-group-index`;
export const disableAnnotation = `${group}/experimental-scheduling-disable`;
