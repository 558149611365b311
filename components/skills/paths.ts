export const skillFile = "SKILL.md";

/** The skill's own folder is "". */
export const folderOf = (path: string) => path.slice(0, Math.max(0, path.lastIndexOf("/")));

export const nameOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);

export const joinPath = (folder: string, name: string) => (folder ? `${folder}/${name}` : name);

export const isAtOrUnder = (path: string, place: string) => path === place || path.startsWith(`${place}/`);

/** Where `path` is once `from` has become `to`. */
export const afterMove = (path: string, from: string, to: string) =>
  isAtOrUnder(path, from) ? to + path.slice(from.length) : path;

export function foldersAbove(path: string): string[] {
  const folder = folderOf(path);
  return folder ? [...foldersAbove(folder), folder] : [];
}

export const isMarkdown = (path: string) => /\.(md|markdown|mdx)$/i.test(path);

export const isImage = (path: string) => /\.(png|jpe?g|gif|webp|avif|svg|ico|bmp)$/i.test(path);
