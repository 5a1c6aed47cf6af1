import { describeBasics } from "../../support/conformance/basics.ts";
import { describeConformance } from "../../support/conformance/conformance.ts";
import { copilot } from "../../support/drivers/copilot.ts";

describeBasics(copilot, "headless");
describeConformance(copilot);
