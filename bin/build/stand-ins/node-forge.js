// sandbox-runtime's proxy makes certificates with this only to open encrypted traffic, which we never ask of it.
// While it loads it reads some constants, so every property is there. A call fails.
const anything = new Proxy({}, { get: () => anything });

export default anything;
