// Answers that Claude Code's hooks and Codex's spell alike.

/** Also how a call is let through: with no decision, as "allow" would skip the user's own permission prompt. */
export function withContext(hookEventName: string, additionalContext: string | undefined): object {
  return additionalContext ? { hookSpecificOutput: { hookEventName, additionalContext } } : {};
}

export function denial(permissionDecisionReason: string): object {
  return {
    hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason },
  };
}
