// The private authority that signed a team master's certificate.
import { X509Certificate } from "node:crypto";
import { ExitCode, messageOf, TetherError } from "../../../core/errors.ts";
import { readTextFile } from "../../files.ts";

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g;

/** The certificates in a PEM file. A private key beside them is left there. */
export function readAuthority(path: string, source: string): string {
  try {
    const text = readTextFile(path);
    if (text === undefined) throw new Error(`${path} does not exist.`);
    const certificates = text.match(CERTIFICATE)?.map((block) => tidied(block, path));
    if (!certificates) throw new Error(`${path} holds no certificate.`);
    return certificates.join("");
  } catch (error) {
    throw new TetherError(
      `invalid ${source}: ${messageOf(error)} Name a PEM file, which has a line -----BEGIN CERTIFICATE-----.`,
      ExitCode.masterUnreachable,
    );
  }
}

export function authorityVariable(): string | undefined {
  const path = process.env.TETHER_CA_FILE?.trim();
  return path ? readAuthority(path, "TETHER_CA_FILE") : undefined;
}

/**
 * The certificates of NODE_EXTRA_CA_CERTS. A bad file is ignored: Node itself only warns, and it may be meant
 * for another program.
 */
export function nodeAuthority(): string | undefined {
  const path = process.env.NODE_EXTRA_CA_CERTS;
  try {
    return path ? readAuthority(path, "NODE_EXTRA_CA_CERTS") : undefined;
  } catch {
    return undefined;
  }
}

function tidied(block: string, path: string): string {
  try {
    return new X509Certificate(Buffer.from(block.replace(/-----[A-Z ]+-----/g, ""), "base64")).toString();
  } catch {
    throw new Error(`a certificate in ${path} is damaged.`);
  }
}
