// Names and types are tsc's to check.
const rules = `
  array-callback-return consistent-return eqeqeq no-cond-assign no-constant-binary-expression
  no-dupe-else-if no-duplicate-imports no-empty no-eval no-fallthrough no-implied-eval
  no-loss-of-precision no-self-compare no-shadow no-throw-literal no-unreachable no-unsafe-finally
  no-unused-private-class-members no-unused-vars no-var object-shorthand prefer-const use-isnan`;

const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

export default [
  {
    rules: {
      ...Object.fromEntries(rules.trim().split(/\s+/).map((rule) => [rule, "error"])),
      "max-len": ["error", 100],
      "no-restricted-properties": [
        "error",
        ...markup.map((property) => ({ property, message: "Records are text: use textContent." })),
      ],
    },
  },
];
