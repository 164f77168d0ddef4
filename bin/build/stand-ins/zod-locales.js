// zod's messages in some fifty languages would be a twentieth of the package, and we show only the English ones.
export { default as en } from 'real:zod/v4/locales/en.js';
