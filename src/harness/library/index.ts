// What `import ... from "tether-agents"` gives.

import { SandboxPolicy } from "../../system/sandbox/policy.ts";
import type * as Api from "../api.d.ts";
import { Skill } from "../skills/skill.ts";
import { Harness } from "./harness.ts";
import { Pipeline } from "./pipeline.ts";

export { Harness, Pipeline, SandboxPolicy, Skill };

({ Harness, Pipeline, SandboxPolicy, Skill }) satisfies typeof Api;
