import { describeBasics } from "../../support/conformance/basics.ts";
import { codex } from "../../support/drivers/codex.ts";

describeBasics(codex, "headless");
