// What a session is never given: the keys of models, team tokens, and the user's identities and logins.
import { join } from "node:path";
import { nameSet, names } from "../../core/text.ts";
import { tokenFolder } from "../settings/team/tokens.ts";
import type { UserFolders } from "./user-folders.ts";

const VENDORS = names(`
  ANTHROPIC CLAUDE OPENAI CODEX OPENCODE OLLAMA OPENROUTER GEMINI GOOGLE_GENERATIVE_AI AZURE_OPENAI AZURE_AI
  MISTRAL GROQ COHERE DEEPSEEK XAI TOGETHER TOGETHERAI FIREWORKS PERPLEXITY CEREBRAS MOONSHOT DASHSCOPE ZHIPU
  DEEPINFRA REPLICATE HF HUGGINGFACE HUGGING_FACE LITELLM VLLM LLM AI_GATEWAY TETHER`);
const VENDOR_SECRET = new RegExp(`^(?:${VENDORS.join("|")})_(?:.*_)?(?:KEY|TOKEN|SECRET|HEADERS)$`, "i");
const OTHER_SECRETS = nameSet(`
  SSH_AUTH_SOCK SSH_AGENT_PID GOOGLE_API_KEY AZURE_API_KEY CO_API_KEY NVIDIA_API_KEY AWS_BEARER_TOKEN_BEDROCK
  OPENCODE_AUTH_CONTENT OPENCODE_CONFIG_CONTENT`);

/** The logins to clouds, forges and databases, the stores of passwords, and the histories in which secrets linger. */
const ACCOUNTS = {
  home: names(`
    .aws .azure .kube .oci .docker/config.json .git-credentials .pgpass .my.cnf .s3cfg .boto .pypirc .vault-token
    .terraform.d/credentials.tfrc.json .pulumi/credentials.json .databrickscfg .fly/config.yml .wrangler/config
    .gnupg/private-keys-v1.d .gnupg/secring.gpg .password-store .mozilla
    .bash_history .zsh_history .psql_history .mysql_history .python_history .node_repl_history
    .claude/projects .claude/history.jsonl .claude/shell-snapshots .codex/sessions .codex/history.jsonl`),
  config: names(`
    gcloud gh glab-cli hub doctl git/credentials containers/auth.json rclone sops/age op netlify .wrangler/config
    google-chrome chromium BraveSoftware microsoft-edge`),
  data: names("keyrings kwalletd com.vercel.cli fish/fish_history"),
};

export function withoutCredentials(env: NodeJS.ProcessEnv, further: string[]): NodeJS.ProcessEnv {
  const isSecret = (name: string): boolean =>
    VENDOR_SECRET.test(name) || OTHER_SECRETS.has(name) || further.includes(name);
  return Object.fromEntries(Object.entries(env).filter(([name]) => !isSecret(name)));
}

export function credentialPaths(
  { home, config, data, cache }: UserFolders,
  env: NodeJS.ProcessEnv,
): string[] {
  const inHome = names(`
    .ssh .claude.json .claude/.credentials.json .claude/settings.json .codex/auth.json .gemini/oauth_creds.json
    .gemini/.env .qwen/oauth_creds.json .qwen/settings.json .qwen/.env .pi/agent/auth.json .pi/agent/models.json
    .copilot/config.json .ollama/id_ed25519 .aider.conf.yml`);
  // Beside key agents, the session's bus and service manager, which would start anything outside the sandbox.
  const sockets = names("bus systemd gnupg keyring gcr ssh-agent.socket openssh_agent");
  return [
    ...within(home, [...inHome, ...ACCOUNTS.home]),
    ...within(config, ACCOUNTS.config),
    ...within(data, ACCOUNTS.data),
    ...within(env.GH_CONFIG_DIR, ["hosts.yml"]),
    ...within(env.DOCKER_CONFIG, ["config.json"]),
    ...within(env.CLAUDE_CONFIG_DIR, [".credentials.json", ".claude.json", "settings.json"]),
    ...within(env.CODEX_HOME, ["auth.json"]),
    ...within(data, ["opencode/auth.json"]),
    ...within(config, ["github-copilot", "io.datasette.llm/keys.json"]),
    ...within(tokenFolder(), ["."]),
    ...within(tokenFolder(join(config, "tether")), ["."]),
    ...within(env.HF_HOME || join(cache, "huggingface"), ["token", "stored_tokens"]),
    ...within(env.XDG_RUNTIME_DIR, sockets),
    ...within(env.SSH_AUTH_SOCK, ["."]),
  ];
}

/**
 * The files that commands may read though they can hold secrets: the settings of package managers, which an install
 * needs, and the shell's start-up files.
 */
export function sensitivePaths({ home, config }: UserFolders, env: NodeJS.ProcessEnv): string[] {
  const inHome = names(`
    .npmrc .yarnrc.yml .bunfig.toml .netrc .pip/pip.conf .cargo/credentials.toml .cargo/credentials .m2/settings.xml
    .gradle/gradle.properties .gem/credentials .bundle/config .composer/auth.json .gitconfig
    .profile .bash_profile .bashrc .zshenv .zprofile .zshrc`);
  return [
    ...within(home, inHome),
    ...within(
      config,
      names("pip/pip.conf pypoetry/auth.toml uv/uv.toml composer/auth.json pnpm/rc fish/config.fish"),
    ),
    ...within(env.NPM_CONFIG_USERCONFIG ?? env.npm_config_userconfig, ["."]),
  ];
}

function within(folder: string | undefined, paths: string[]): string[] {
  return folder?.startsWith("/") ? paths.map((path) => join(folder, path)) : [];
}
