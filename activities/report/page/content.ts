import { useEffect, useState } from 'preact/hooks';
import { messageOf } from '../../../config/faults';
import type { Content } from '../content';

export const content = JSON.parse(document.getElementById('content')!.textContent) as Content;

function beside(name: string): Promise<string> {
  const script = Object.assign(document.createElement('script'), { src: `${content.beside}${name}.js` });
  return new Promise<string>((resolve, reject) => {
    script.onload = () => resolve(script.dataset.part ?? '');
    script.onerror = () => {
      const folder = decodeURIComponent(content.beside);
      reject(
        new Error(
          `This part lies in ${folder}, which is not beside the report. Put it back, or reload if the report was written again.`,
        ),
      );
    };
    document.head.append(script);
  }).finally(() => script.remove());
}

async function readPart(name: string): Promise<unknown> {
  const text = atob(document.getElementById(name)?.textContent ?? (await beside(name)));
  const bytes = Uint8Array.from(text, (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).json();
}

/** Neither field is set while the part is being read. */
export function usePart<T>(name: string): { part?: T; problem?: string } {
  const [read, setRead] = useState<{ name?: string; part?: T; problem?: string }>({});
  useEffect(() => {
    let wanted = true;
    readPart(name).then(
      (part) => wanted && setRead({ name, part: part as T }),
      (error: unknown) => wanted && setRead({ name, problem: messageOf(error) }),
    );
    return () => void (wanted = false);
  }, [name]);
  return read.name === name ? read : {};
}
