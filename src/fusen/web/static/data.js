import { showLosses } from "./data/download.js";
import { afterImport } from "./data/upload.js";

afterImport(showLosses);
showLosses();
