/** Made-up text with about the size and the redundancy of real skills, commands and output. */
export class Writer {
  private readonly stock: string;

  constructor(private readonly random: () => number) {
    this.stock = Array.from({ length: 12_000 }, () => this.sentence()).join('\n');
  }

  pick<T>(items: readonly T[]): T {
    return items[Math.floor(this.random() * items.length)]!;
  }

  sentence(): string {
    const words = Array.from({ length: 5 + this.random() * 9 }, () =>
      this.random() < 0.06 ? (this.random() * 1000).toFixed(1) : this.pick(WORDS),
    );
    return `${this.pick(VERBS)} ${words.join(' ')}.`;
  }

  /** Whole lines, about `size` characters on average. */
  text(size: number): string {
    const from = this.stock.indexOf('\n', this.random() * (this.stock.length - 3 * size - 400)) + 1;
    return this.stock.slice(from, this.stock.indexOf('\n', from + size * (0.3 + 1.4 * this.random())));
  }
}

const VERBS = ['Read', 'Check', 'Write', 'Keep', 'Compare', 'Convert', 'Sort', 'Leave', 'Recompute', 'Open'];
const WORDS =
  `the a each every of in to from with and before after then only first last file sheet column row total header
  formula value date unit output input path folder report table index record field format number currency sum mean page
  section heading chart label source result error script workbook range cell style template schema name order`.split(
    /\s+/,
  );
