export const responses = { path: "/v1/responses" };
