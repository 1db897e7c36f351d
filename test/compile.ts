import path from "node:path";
import ts from "typescript";

const root = path.resolve(import.meta.dirname, "..");

/** Compiles modules, given by file name, against the packages' sources with the repository's settings. Gives their errors. */
export function compileErrors(modules: Readonly<Record<string, string>>): string[] {
  const { config } = ts.readConfigFile(path.join(root, "tsconfig.json"), (file) => ts.sys.readFile(file)) as {
    config: object;
  };
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, root);
  const sources = new Map(Object.entries(modules).map(([name, text]) => [path.join(root, name), text]));
  const host = ts.createCompilerHost(options);
  const readFile = host.readFile.bind(host);
  host.readFile = (file) => sources.get(file) ?? readFile(file);
  host.fileExists = (file) => sources.has(file) || ts.sys.fileExists(file);
  host.directoryExists = undefined;

  const program = ts.createProgram(
    [...sources.keys()],
    { ...options, moduleDetection: ts.ModuleDetectionKind.Force },
    host,
  );
  return [...sources.keys()]
    .map((file) => program.getSourceFile(file))
    .flatMap((file) => [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)])
    .map((diagnostic) => ts.formatDiagnostic(diagnostic, host).trim());
}
