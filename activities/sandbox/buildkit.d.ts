declare module 'dockerode/lib/buildkit' {
  /** `raw` is the line's JSON, or BuildKit's status where the line carries one. Its `msg` fields are in base64. */
  export function parseBuildKitLine(line: string): { raw: unknown };
}
