export const v1beta2 = "kueue.x-k8s.io/v1beta2";
export const v1beta1 = "kueue.x-k8s.io/v1beta1";
