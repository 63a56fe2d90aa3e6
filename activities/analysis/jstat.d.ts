/** The part of jStat that skillfit uses. The package brings no types. */
declare module 'jstat' {
  export const jStat: {
    studentt: { inv(p: number, df: number): number; cdf(t: number, df: number): number };
    normal: { inv(p: number, mean: number, sd: number): number };
    ibeta(x: number, a: number, b: number): number;
  };
}
