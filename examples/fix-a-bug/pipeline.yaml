name: fix-a-bug
max_steps: 15
stages:
  - id: reproduce
    skill: reproduce
    goal: "Write a test that shows this bug: {{goal}}"

  - id: mend
    skill: mend
    max_steps: 25
    goal: "Fix this bug, which test/regression.test.mjs shows: {{goal}}"

  - id: review
    skill: review
    sandbox: read-only
    max_steps: 8
    goal: "Review the uncommitted fix for this bug: {{goal}}"
