import fc from "fast-check";

// Property tests draw the same inputs on every run. Set PROPERTY_SEED to explore others.
fc.configureGlobal({ seed: Number(process.env.PROPERTY_SEED ?? 1) });
