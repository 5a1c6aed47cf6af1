import { describeBasics } from "../../support/conformance/basics.ts";
import { claude } from "../../support/drivers/claude.ts";

describeBasics(claude, "headless");
