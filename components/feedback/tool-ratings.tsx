"use client";

import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { Star } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import { formErrorsOf } from "@/components/api/failure";
import { QueryView } from "@/components/api/query-view";
import { toastFailure } from "@/components/api/toast-failure";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { Field, FieldGroup } from "@/components/ui/field";
import { Form } from "@/components/ui/form";
import { GrowingInput } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { Section, Toolbar } from "@/components/ui/page";
import { Pager } from "@/components/ui/pager";
import { RelativeTime } from "@/components/ui/time";
import { ratingsInPage, ratingsInput } from "./report-params";
import { MemberText } from "./report-words";

const scale = [1, 2, 3, 4, 5];

type Summary = Pick<Outputs["get_tool_ratings"], "avg_rating" | "rating_count" | "rating_distribution">;

const starLook = (isLit: boolean) => (isLit ? "fill-current text-warning" : "text-muted");

function Stars({ rating }: { rating: number }) {
  const t = useT();
  return (
    <span role="img" aria-label={t("{rating} out of 5", { rating })} className="flex shrink-0 gap-0.5">
      {scale.map((star) => (
        <Star key={star} className={clsx("size-3.5", starLook(star <= Math.round(rating)))} />
      ))}
    </span>
  );
}

export function RatingSummary({ avg_rating, rating_count, rating_distribution }: Summary) {
  const t = useT();
  if (avg_rating === null) return <p className="text-muted">{t("Nobody has rated it.")}</p>;
  return (
    <div className="flex items-center gap-6 rounded-lg border p-4">
      <div className="flex flex-col items-center gap-1">
        <span className="text-2xl font-semibold tabular-nums">{avg_rating.toFixed(1)}</span>
        <Stars rating={avg_rating} />
        <span className="text-xs text-muted">
          {t("{count, plural, one {# rating} other {# ratings}}", { count: rating_count })}
        </span>
      </div>
      <dl className="grid flex-1 grid-cols-[auto_minmax(0,1fr)] gap-x-2 text-xs text-muted tabular-nums">
        {scale.toReversed().map((star) => {
          const count = rating_distribution[star] ?? 0;
          return (
            <div key={star} className="contents">
              <dt>{t("{count, plural, one {# star} other {# stars}}", { count: star })}</dt>
              <dd className="flex items-center gap-2">
                <span className="h-1.5 flex-1 overflow-hidden rounded-full bg-hover">
                  <span className="block h-full bg-accent" style={{ width: `${(count / rating_count) * 100}%` }} />
                </span>
                <span className="min-w-6 text-right">{t.number(count)}</span>
              </dd>
            </div>
          );
        })}
      </dl>
    </div>
  );
}

/** For admins: the summary, and who wrote what. */
export function MembersRatings({ name }: { name: string }) {
  const t = useT();
  const [page, setPage] = useState(1);
  const input = ratingsInput(name, page);
  const list = useQuery(useTRPC().list_ratings.queryOptions(input, { placeholderData: keepPreviousData }));
  return (
    <QueryView query={list}>
      {({ ratings, total, ...summary }) => (
        <>
          <RatingSummary {...summary} />
          {total > 0 && (
            <div className="rounded-lg border">
              <ul aria-label={t("Ratings")} className="divide-y">
                {ratings.map(({ user_id, user_name, rating, comment, rated_at }) => (
                  <li key={user_id} className="flex flex-col gap-1 px-3 py-2">
                    <div className="flex flex-wrap items-center gap-x-3">
                      <Stars rating={rating} />
                      <span className="min-w-0 flex-1 truncate font-medium">{user_name}</span>
                      <span className="text-muted">
                        <RelativeTime at={rated_at} />
                      </span>
                    </div>
                    <MemberText text={comment} />
                  </li>
                ))}
              </ul>
              <Pager page={page} pageSize={ratingsInPage} total={total} onChange={setPage} />
            </div>
          )}
        </>
      )}
    </QueryView>
  );
}

export function OwnRating({ name }: { name: string }) {
  const t = useT();
  const own = useQuery(useTRPC().get_my_rating.queryOptions({ tool_name: name }));
  return (
    <Section title={t("Your rating")}>
      <QueryView query={own}>{(saved) => <RatingForm saved={saved} />}</QueryView>
    </Section>
  );
}

function RatingForm({ saved }: { saved: Outputs["get_my_rating"] }) {
  const t = useT();
  const trpc = useTRPC();
  const { tool_name } = saved;
  const [draft, setDraft] = useState<{ rating?: number; comment?: string }>({});
  const [rating, comment] = [draft.rating ?? saved.rating ?? 0, draft.comment ?? saved.comment ?? ""];
  function settle(message: string) {
    toast(message);
    setDraft({});
  }
  const submit = useMutation(
    trpc.submit_rating.mutationOptions({ onSuccess: ({ warning }) => settle(warning ?? t("Your rating is saved.")) }),
  );
  const remove = useMutation(
    trpc.delete_my_rating.mutationOptions({
      onSuccess: () => settle(t("Your rating is removed.")),
      onError: toastFailure,
    }),
  );
  const errors = formErrorsOf(submit.error, ["rating", "comment"]);
  return (
    <Form onSubmit={() => submit.mutate({ tool_name, rating, comment })}>
      <FieldGroup legend={t("Stars")} error={errors.fields.rating}>
        <div className="flex">
          {scale.map((star) => (
            <label key={star} className="relative grid size-8 place-items-center">
              <input
                type="radio"
                name="rating"
                required
                aria-label={t("{count, plural, one {# star} other {# stars}}", { count: star })}
                checked={star === rating}
                onChange={() => setDraft({ ...draft, rating: star })}
                className="absolute inset-0 cursor-pointer appearance-none rounded-md"
              />
              <Star className={clsx("size-5", starLook(star <= rating))} />
            </label>
          ))}
        </div>
      </FieldGroup>
      <Field label={t("Comment")} optional hint={t("Only admins read it.")} error={errors.fields.comment}>
        <GrowingInput value={comment} onChange={(event) => setDraft({ ...draft, comment: event.target.value })} />
      </Field>
      {errors.general && <Notice tone="danger">{errors.general}</Notice>}
      <Toolbar>
        <Button type="submit" variant="primary" pending={submit.isPending}>
          {t("Save rating")}
        </Button>
        {saved.rating !== null && (
          <Button variant="ghost" pending={remove.isPending} onClick={() => remove.mutate({ tool_name })}>
            {t("Remove rating")}
          </Button>
        )}
      </Toolbar>
    </Form>
  );
}
