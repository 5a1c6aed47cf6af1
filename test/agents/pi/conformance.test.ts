import { describeBasics } from "../../support/conformance/basics.ts";
import { describeConformance } from "../../support/conformance/conformance.ts";
import { pi } from "../../support/drivers/pi.ts";

describeBasics(pi, "headless");
describeConformance(pi);
