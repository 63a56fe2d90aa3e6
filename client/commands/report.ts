import { command, type Register } from '../command';

export const register: Register = (program) => {
  command(
    program,
    'report <ids...>',
    'Prints the verdicts of one campaign or several, running or ended, and writes them as one HTML file.',
    'skillfit report small-models --out report.html',
  )
    .option('--out <file>', "the HTML file (default: under reports/ in skillfit's home)")
    .option('--json', 'print every figure as JSON, and write HTML only with --out')
    .action(async (ids: string[], options: { out?: string; json?: boolean }) => {
      await (await import('../results/report')).report([...new Set(ids)], options);
    });
};
