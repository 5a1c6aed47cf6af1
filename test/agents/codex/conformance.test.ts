import { describeConformance } from "../../support/conformance.ts";
import { codex } from "../../support/drivers/codex.ts";

describeConformance(codex);
