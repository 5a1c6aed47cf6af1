// The user's secrets that a confined command may come by, and that its output must not carry to a model. Tests need
// the variables and installs need the registries' logins, so those cannot be hidden; git's history may hold a `.env`.
import { blankOut, type SecretSpan } from "../../core/redaction/spans.ts";
import { isSecret } from "../../core/redaction/values.ts";
import { secretsIn } from "../../core/redaction.ts";
import { unique } from "../../core/text.ts";
import { readContent } from "../files.ts";

const MAX_FILE_BYTES = 1024 * 1024;
/** A secret that ordinary text will not hold by chance, as it would `development`. */
const DISTINCTIVE = /^(?:(?=.*\d).{8}|.{16})/s;

export function knownSecrets(env: NodeJS.ProcessEnv, files: string[]): string[] {
  // `PWD` is the shell's folder, though its name says password.
  const { PWD: _folder, ...variables } = env;
  const inVariables = Object.entries(variables).flatMap(([name, value = ""]) =>
    isSecret(name, value, "literal") ? [value] : secretsIn(value),
  );
  const all = [...inVariables, ...files.flatMap(secretsInFile)];
  // A key of several lines is also shown a line at a time, as in a diff.
  return unique(all.flatMap((secret) => secret.split(/\r?\n/))).filter((secret) => DISTINCTIVE.test(secret));
}

export function secretsInFile(path: string): string[] {
  const content = readContent(path, MAX_FILE_BYTES);
  return Buffer.isBuffer(content) ? secretsIn(content.toString()) : [];
}

export function withoutSecrets(output: string, secrets: string[]): string {
  const spans: SecretSpan[] = [];
  for (const secret of secrets) {
    for (let at = output.indexOf(secret); at !== -1; at = output.indexOf(secret, at + secret.length))
      spans.push([at, at + secret.length]);
  }
  return blankOut(output, spans);
}
