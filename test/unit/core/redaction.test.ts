import { generateKeyPairSync } from "node:crypto";
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { redact, redactJson } from "../../../src/core/redaction.ts";
import { cutMiddle } from "../../../src/core/text.ts";
import { PROJECT } from "../../support/sandbox.mjs";
import { fillIn, madeUpSecrets } from "../../support/secrets.ts";

const SECRETS = madeUpSecrets();
const WORD = ["sword", "fish"].join("");
const nested = (text) =>
  JSON.stringify({ call: { arguments: JSON.stringify({ cmd: `cat\n${text}\n"a"` }) } });
const SETTINGS = {
  alone: (text) => text,
  "among lines": (text) => `before\r\n${text}\r\nafter`,
  "in a diff": (text) => `@@ -1 +1 @@\n+${text}\n`,
  "in colour": (text) => `\x1b[1;32m${text}\x1b[0m`,
  "in JSON in JSON": nested,
  "in JSON that was cut off": (text) => nested(text).slice(3, -3),
  "in lines of JSON": (text) => `${nested("a")}\n${nested(text)}\n`,
};

test.each(Object.keys(SETTINGS))("no kind of secret survives %s", (setting) => {
  const redacted = SECRETS.map(({ text, secret }) => ({ secret, left: redact(SETTINGS[setting](text)) }));
  expect(redacted.filter(({ secret, left }) => left.includes(secret.slice(-8)))).toEqual([]);
  expect(redacted.filter(({ left }) => redact(left) !== left)).toEqual([]);
});

test("only the secret goes", () => {
  for (const template of [
    "postgres://app:§@db.example:5432/app",
    "DB_PASSWORD=§ npm test && echo ok",
    "PGPASSWORD=§; psql",
    "https://api.example/?password=§&page=2",
    "Server=db;Password=§;Encrypt=true",
    "password: § # for staging",
    "db:\n  password: §\n  port: 5432\n",
    'connect({ user: "app", password: "§" });',
    "Cookie: theme=dark; sid=§; Path=/account/settings",
    '{\n  "a": 1.0,\n  "password" : "§",\n  "b": "\\u00e9"\n}',
    String.raw`sh -c "login --password \"§\"\nls"`,
  ])
    expect(redact(template.replace("§", WORD))).toBe(template.replace("§", "[REDACTED]"));
});

const SENTENCES = `
  Set DB_PASSWORD to §
  Change the API key to §.
  Set \`DB_PASSWORD\` in .env.local to \`§\`, and restart
  Set DB_USER to app and DB_PASSWORD to "§"
  Update the password for the staging database to “§” everywhere
  Reset the admin password to **§**
  Set the JWT_SECRET environment variable to the value §
  Rotate the webhook secret from § to §
  Replace STRIPE_API_KEY with § in config.js
  Hard-code the access token as '§'`.split(/\n */);
const STATEMENTS = `
  The new password is §.
  DB_PASSWORD should be §
  Replace the Stripe API key with §
  The API key for staging is now §, so update the tests
  Use § as the database password
  Log in with the new password: §
  § is the API key`.split(/\n */);

test.each([
  ...["hunter22", "Tr0ub4dor&3x", "s3cr3t-pa55w0rd!", "48291377", fillIn("‹a24›").text].map((value) => [
    value,
    [...SENTENCES, ...STATEMENTS],
  ]),
  ...[WORD, "correct-horse-battery", "SuperSecretValue"].map((value) => [value, SENTENCES]),
])("%s is taken out of a sentence that gives it to a secret's name", (value, templates) => {
  const filled = (word) => templates.map((template) => template.replaceAll("§", () => word));
  expect(filled(value).map(redact)).toEqual(filled("[REDACTED]"));
});

test("a sentence that only speaks of a secret is left alone", () => {
  const lines = `
    Set DB_PASSWORD to the value from the vault, or set it to $STAGING_PASSWORD
    Set DB_PASSWORD to something stronger. Set API_KEY to process.env.API_KEY
    Change the password to use bcrypt, and set the password to expire in 90 days
    Change the password field to hidden, and the password hashing to argon2id
    Change the API key to optional; change the secret to base64; set the token to null
    Rename DB_PASSWORD to DATABASE_PASSWORD, and rename apiKey to serviceKey
    Move the API key to config.ts, and move the password to src/auth2
    Update login to send the password to server2, and pass the token to oauth2Client
    Set the password to hashedPassword. Set the token to user.token. Replace the password with hash(password)
    Change the primary key to uuid, and set the cache key to ‹h32›
    Set max tokens to 4096, and set the password length to 1024
    The password is required. The API key is missing. The token is 32-byte. The secret is rotated.
    Use bcrypt for the password, use SHA256 for the API key, and use email as the key
    The password for user2 is wrong, and the tests pass in ‹h40›
    Replace the password with passkeys, and change passwords to hashes
    Pin to 20.19.0, and update the token parser to ES2022`
    .split(/\n */)
    .map((line) => fillIn(line).text);
  expect(lines.map(redact)).toEqual(lines);
});

test("ordinary code, references, placeholders and hashes are left alone", () => {
  const lines = `
    commit ‹h40› (‹h7›), session ‹h8›-‹h4›-‹h4›-‹h4›-‹h12›, image@sha256:‹h64›
    password = getPassword()
    password = user.password
    password: hashedPassword
    login(user=name, password=given)
    function signIn(token: string, password: string): Promise<Token> {
    secret: Uint8Array;
    password: z.string().min(8),
    max_tokens: 4096
    const secret = process.env.JWT_SECRET;
    SECRET_KEY=os.environ["SECRET_KEY"]
    const token = tokens[index + 1];
    if (password === "" || token == "identifier") return;
    { token: "punctuation.definition.string", key: "‹h32›" }
    const ACCESS_TOKEN = "access_token";
    log("password: " + password + "!");
    const type = hidden ? "password" : "email";
    const fields = ["password", "address2"];
    errors = { password: "Must be longer" }
    e.password=t.password,e.apiKey=n||r;
    API_KEY=$API_KEY DB_PASSWORD="$(cat /run/secrets/db)" npm test
    curl -u "$USER:$PASSWORD" -H "Authorization: Bearer $TOKEN" http://localhost:3000/@me
    PGPASSWORD=postgres JWT_SECRET=test DATABASE_URL=postgres://postgres:postgres@localhost/app npm test
    OPENAI_API_KEY=sk-your-key-goes-here GITHUB_TOKEN=ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
    api_key: <your key>
    api_key_env: OPENAI_API_KEY
    PWD=/home/me/app PRIVATE_KEY=./keys/id_ed25519 PASSWORD_FILE=/run/secrets/db
    --- PASS: TestSignIn2 (0.00s)
    docker login --password-stdin; docker run -u 1000:1000 -p 8080:80 app; mkdir -p build
    mysql -p app_database
    --password PASSWORD   the --token option is required
    git@git.example:team/app.git ssh://git@git.example:22/app task-scheduler-with-retries-2
    The password is required, and a Bearer authentication header too.
    if (text.startsWith("-----BEGIN§PRIVATE KEY-----")) return parsePrivateKeyFromText(text);`
    .replace("§", " ")
    .split(/\n */)
    .map((line) => fillIn(line).text);
  expect(lines.map(redact)).toEqual(lines);
  const lockfile = readFileSync(`${PROJECT}/package-lock.json`, "utf8");
  for (const text of [lockfile, lockfile.slice(1)]) expect(redact(text) === text).toBe(true);
});

test.each([
  ["rsa", { modulusLength: 1024 }, { type: "pkcs1", cipher: "aes-128-cbc", passphrase: WORD }],
  ["ec", { namedCurve: "P-256" }, { type: "sec1" }],
  ["ed25519", {}, { type: "pkcs8" }],
])("no line of an %s private key survives, however it is shown or cut", (type, options, encoding) => {
  const { privateKey, publicKey } = generateKeyPairSync(type, options);
  const pem = privateKey.export({ format: "pem", ...encoding });
  const lines = pem.trim().split("\n");
  const body = lines.filter((line) => /^[\w+/=]+$/.test(line));
  const forms = [
    pem,
    `KEY="${lines.join("\\n")}"`,
    lines.join(" "),
    lines.map((line, index) => `keys/app.pem:${index + 1}:${line}`).join("\r\n"),
    lines.map((line) => `  "${line}\\n" +`).join("\n"),
    JSON.stringify(lines),
    lines.slice(0, -1).join("\n"),
    lines.slice(1).join("\n"),
    cutMiddle(pem, pem.length - 20),
  ];
  const left = [...forms.map(redact), ...forms.map(nested).map(redact), JSON.stringify(redactJson(lines))];
  expect(left.filter((text) => body.some((line) => text.includes(line)))).toEqual([]);
  const harmless = `Then:\n${publicKey.export({ format: "pem", type: "spki" })}`;
  expect(redact(pem + harmless).endsWith(harmless)).toBe(true);
});

test("a value in JSON is known by its key, as text or parsed", () => {
  const shape = (secret, number, session) => ({
    users: [{ name: "ann", password: secret, pin: { password: number } }],
    headers: { authorization: `Basic ${secret}`, "set-cookie": [`sid=${session}; Path=/`] },
    env: [{ name: "API_KEY", value: secret }],
    argv: ["login", "--password", secret, "now"],
  });
  const [given, wanted] = [shape(`${WORD}9`, 482913, WORD), shape("[REDACTED]", "[REDACTED]", "[REDACTED]")];
  expect(redactJson(given)).toEqual(wanted);
  expect(JSON.parse(redact(JSON.stringify(given)))).toEqual(wanted);
});

test("tether's own records are left intact", () => {
  const [id, signature] = ["call_‹a24›", "‹b400›"].map((template) => fillIn(template).text);
  const record = {
    key: "test_cmd",
    inputTokens: 123456,
    toolStdin: undefined,
    spec: { apiKeyEnv: "OPENAI_API_KEY", verify: ["TOKEN=$TOKEN npm test"], maxTokens: 4096, tree: null },
    replay: { id, echo: [{ type: "thinking", signature }, { data: signature }] },
  };
  expect(redactJson(record)).toStrictEqual(record);
});

const fragments = fc.oneof(
  fc.constantFrom(...SECRETS.map(({ text }) => text)),
  fc.constantFrom(
    "password",
    "token",
    "Cookie",
    "--password ",
    "set the password to ",
    " as the API key",
    " is ",
    "://",
    WORD,
    "a1",
    "[REDACTED]",
    '{"a":',
    "\\n",
  ),
  fc.constantFrom(..."\"'\\\n :=@,;&{}[]"),
  fc.constantFrom(..."\"'\\\n :="),
);
const tricky = fc.array(fragments, { maxLength: 12, size: "max" }).map((parts) => parts.join(""));
const RUNS = { seed: 1, numRuns: 1000 };

test("redacting twice changes nothing more", () => {
  fc.assert(
    fc.property(tricky, (text) => void expect(redact(redact(text))).toBe(redact(text))),
    RUNS,
  );
});

test("JSON keeps its shape, also inside a string", () => {
  const keepsShape = (a, b, c) => {
    const outer = JSON.parse(redact(JSON.stringify({ a, inner: JSON.stringify([b, { password: c }]) })));
    expect(outer.a).toBe(redact(a));
    expect(JSON.parse(outer.inner)).toEqual([expect.any(String), { password: expect.any(String) }]);
  };
  fc.assert(fc.property(tricky, tricky, tricky, keepsShape), RUNS);
});
