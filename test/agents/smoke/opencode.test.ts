import { describeBasics } from "../../support/conformance/basics.ts";
import { opencode } from "../../support/drivers/opencode.ts";

describeBasics(opencode, "headless");
