import { searchTools } from "./search-tools";

export const searchOperations = [searchTools];
