import { browseTools } from "./browse-tools";
import { searchTools } from "./search-tools";

export const searchOperations = [searchTools, browseTools];
