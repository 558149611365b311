import clsx from "clsx";
import Image from "next/image";

const sizes = { small: "size-6 rounded-md p-1 text-xs", large: "size-10 rounded-lg p-2 text-base" };

export interface BrandLogoProps {
  /** Its first letter stands in for a missing logo. */
  name: string;
  /** An Iconify name that the build has copied to `public/logos`. */
  logo?: string;
  size?: keyof typeof sizes;
}

/** On a light tile in both themes, since brands draw their marks for one. */
export function BrandLogo({ name, logo, size = "large" }: BrandLogoProps) {
  return (
    <span
      aria-hidden
      className={clsx(
        "inline-flex shrink-0 items-center justify-center border leading-none font-semibold",
        sizes[size],
        logo ? "bg-logo-tile" : "bg-subtle text-muted",
      )}
    >
      {logo ? (
        <Image src={`/logos/${logo.replace(":", "/")}.svg`} alt="" width={24} height={24} className="size-full" />
      ) : (
        // Drawn by CSS, so that it is no part of the text beside it.
        <span
          data-letter={/[\p{L}\p{N}]/u.exec(name)?.[0].toUpperCase()}
          className="before:content-[attr(data-letter)]"
        />
      )}
    </span>
  );
}
