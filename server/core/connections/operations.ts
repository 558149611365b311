import { listAllConnections, setConnectionRule, shareConnection } from "./admin-operations";
import { deleteOauthApp, getOauthApp, setOauthApp } from "./app-operations";
import { checkConnection } from "./check-connection";
import { listConnectableServices, listConnections, removeConnection, renameConnection } from "./own-operations";
import { startSignIn } from "./start-sign-in";
import { addConnection, storeCredential } from "./store-credential";

export const connectionOperations = [
  listConnections,
  checkConnection,
  storeCredential,
  listConnectableServices,
  addConnection,
  startSignIn,
  renameConnection,
  removeConnection,
  listAllConnections,
  shareConnection,
  setConnectionRule,
  getOauthApp,
  setOauthApp,
  deleteOauthApp,
] as const;
