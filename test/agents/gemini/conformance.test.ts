import { describeBasics } from "../../support/conformance/basics.ts";
import { describeConformance } from "../../support/conformance/conformance.ts";
import { gemini } from "../../support/drivers/gemini.ts";

describeBasics(gemini, "headless");
describeConformance(gemini);
