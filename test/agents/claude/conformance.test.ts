import { describeConformance } from "../../support/conformance/conformance.ts";
import { claude } from "../../support/drivers/claude.ts";

describeConformance(claude);
