import { describeConformance } from "../../support/conformance.ts";
import { opencode } from "../../support/drivers/opencode.ts";

describeConformance(opencode);
