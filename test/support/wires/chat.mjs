export const chat = { path: "/v1/chat/completions" };
