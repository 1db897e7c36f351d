export { generateTypes } from "./codegen/module.ts";
