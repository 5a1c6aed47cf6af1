// What `import ... from "tether-agents"` gives.
import type * as Api from "../harness/api.d.ts";
import { Skill } from "../harness/skills/skill.ts";
import { SandboxPolicy } from "../system/sandbox/policy.ts";
import { Harness } from "./harness.ts";
import { Pipeline } from "./pipeline.ts";

export { Harness, Pipeline, SandboxPolicy, Skill };

({ Harness, Pipeline, SandboxPolicy, Skill }) satisfies typeof Api;
