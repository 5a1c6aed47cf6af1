import { describeConformance } from "../../support/conformance/conformance.ts";
import { opencode } from "../../support/drivers/opencode.ts";

describeConformance(opencode);
