import { Command } from "commander";

export function demoCommand(): Command {
  return new Command("demo")
    .description("Run the example operator on a local control plane with a sample fleet")
    .option("--keep", "stay up afterwards, for use with kubectl, until Ctrl-C")
    .option("--fleet <path>", "a YAML file or folder to load instead of the sample fleet")
    .addHelpText("after", "\nExample:\n  kubeloom demo --keep")
    .action(async (options: { keep?: boolean; fleet?: string }) => {
      const { runDemo } = await import("../demo/demo.ts");
      await runDemo(options);
    });
}
