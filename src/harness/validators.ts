// The validators of JSON Schema. Ajv is slow to load, so import this file only once there is a schema.
import { Ajv, type Options } from "ajv";
import { Ajv2019 } from "ajv/dist/2019.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import { fullFormats } from "ajv-formats/dist/formats.js";

/** As the standard has it, an unknown keyword is ignored. */
const OPTIONS: Options = { allErrors: true, strict: false, logger: false, formats: fullFormats };

/** By the part of a `$schema` that names the draft. */
export const VALIDATORS = {
  "2020-12": () => new Ajv2020(OPTIONS),
  "2019-09": () => new Ajv2019(OPTIONS),
  "draft-07": () => new Ajv(OPTIONS),
};
