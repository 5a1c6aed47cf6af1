// The AI SDK's providers. This file is compiled apart, so that a command that calls no model does not read them.
// They are used without the `ai` package, and so without its gateway, downloads, retries and warnings.

export const loadAnthropic = async () => (await import("@ai-sdk/anthropic")).createAnthropic;
export const loadCompatible = async () => (await import("@ai-sdk/openai-compatible")).createOpenAICompatible;
export const loadGoogle = async () => (await import("@ai-sdk/google")).createGoogleGenerativeAI;
export const loadOpenAi = async () => (await import("@ai-sdk/openai")).createOpenAI;
