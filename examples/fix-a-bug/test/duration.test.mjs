import assert from "node:assert/strict";
import { test } from "node:test";
import { parseDuration } from "../src/duration.mjs";

test("reads one unit", () => assert.equal(parseDuration("2m"), 120));
test("rejects other text", () => assert.throws(() => parseDuration("soon")));
