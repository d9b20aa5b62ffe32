export const avm = 'Azure/bicep-registry-modules, resource removal';
export const terraform = 'hashicorp/terraform-provider-azurerm';
export const sdk = "The models of Azure's JavaScript SDK";
export const inferred = 'Inferred, not verified';
