import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Table } from '../../analysis/tables';

type Children = { children: ComponentChildren };

/** A numbered table under its caption. A label that repeats the one above is left to screen readers. */
export function DataTable({ table: { head, rows, labels }, children }: { table: Table } & Children): VNode | null {
  if (rows.length === 0) return null;
  const repeats = (row: number, column: number): boolean =>
    column < Math.min(labels - 1, 2) &&
    rows[row]!.slice(0, column + 1).every((text, at) => text === rows[row - 1]?.[at]);
  return (
    <figure class="table">
      <figcaption>{children}</figcaption>
      <div class="scroll" tabIndex={0}>
        <table>
          <thead>
            <tr>
              {head.map((text, column) => (
                <th scope="col" class={column < labels ? '' : 'number'}>
                  {text}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((cells, row) => (
              <tr class={labels > 1 && row > 0 && !repeats(row, 0) ? 'parted' : ''}>
                {cells.map((text, column) => (
                  <td class={column < labels ? '' : 'number'}>
                    {repeats(row, column) ? <span class="unseen">{text}</span> : text}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </figure>
  );
}

/** Its content is made only once it is opened. */
export function Fold({ title, children }: { title: string } & Children): VNode {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{title}</summary>
      {open && children}
    </details>
  );
}

/** Draws a chart as one SVG element, legend included. */
export type Drawing = (width: number) => Element;

/** Saved charts are the same on any screen. */
const SAVED_WIDTH = 760;
const LEAST_WIDTH = 280;

function save(draw: Drawing, name: string): void {
  const svg = new XMLSerializer().serializeToString(draw(SAVED_WIDTH));
  const link = document.createElement('a');
  link.href = URL.createObjectURL(new Blob([svg], { type: 'image/svg+xml' }));
  link.download = `${name}.svg`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function Figure({ draw, name, children }: { draw: Drawing; name: string } & Children): VNode {
  const frame = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = frame.current!;
    let drawn = 0;
    const redraw = (): void => {
      const width = Math.max(element.clientWidth, LEAST_WIDTH);
      if (width !== drawn) element.replaceChildren(draw((drawn = width)));
    };
    redraw();
    addEventListener('resize', redraw);
    return () => removeEventListener('resize', redraw);
  }, [draw]);
  return (
    <figure class="chart">
      <div ref={frame} role="img" aria-label={`${name}: the tables give its figures`} />
      <figcaption>
        {children} <button onClick={() => save(draw, name)}>Save as SVG</button>
      </figcaption>
    </figure>
  );
}

export function Choice({
  label,
  value,
  options,
  choose,
}: {
  label: string;
  value: string;
  options: [value: string, text: string][];
  choose: (value: string) => void;
}): VNode {
  return (
    <label>
      {label}
      <select value={value} onChange={(event) => choose(event.currentTarget.value)}>
        {options.map(([option, text]) => (
          <option value={option}>{text}</option>
        ))}
      </select>
    </label>
  );
}
