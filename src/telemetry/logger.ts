import pino, { type DestinationStream, type LevelWithSilent, type Logger } from 'pino';

/** Synchronous, because in a worker thread pino would lose the lines still buffered at an exit or a crash. */
const createStdoutDestination = () => pino.destination({ sync: true });

export const createLogger = (
  level: LevelWithSilent,
  destination: DestinationStream = createStdoutDestination(),
): Logger =>
  pino(
    {
      level,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: serializeError },
    },
    destination,
  );

/** An unexpected error's message may quote a prompt or a key, so only its type, code and stack frames are logged. */
function serializeError(error: unknown) {
  if (!(error instanceof Error)) return { type: typeof error };
  const frames = error.stack?.replace(error.message, '').match(/^ +at .*/gm) ?? [];
  return {
    type: error.name,
    code: 'code' in error ? error.code : undefined,
    stack: frames.map((frame) => frame.trim()),
  };
}
