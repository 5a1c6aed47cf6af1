import { describeBasics } from "../../support/conformance/basics.ts";
import { describeConformance } from "../../support/conformance/conformance.ts";
import { qwen } from "../../support/drivers/qwen.ts";

describeBasics(qwen, "headless");
describeConformance(qwen);
