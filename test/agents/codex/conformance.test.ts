import { describeConformance } from "../../support/conformance/conformance.ts";
import { codex } from "../../support/drivers/codex.ts";

describeConformance(codex);
