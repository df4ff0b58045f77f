import js from "@eslint/js";

const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML", "srcdoc"];

export default [
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-restricted-properties": [
        "error",
        ...markup.map((property) => ({ property, message: "Build nodes with h()." })),
      ],
      "no-undef": "off", // tsc knows the browser's names.
      "prefer-const": "error",
    },
  },
];
