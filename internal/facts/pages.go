package facts

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// pageSize keeps a page of large Kubernetes objects, such as Nodes, to a megabyte or two.
const pageSize = 100

// allPages joins the pages of an AWS list.
func allPages[Page, Options, Item any](ctx context.Context, pages interface {
	HasMorePages() bool
	NextPage(context.Context, ...func(*Options)) (Page, error)
}, items func(Page) []Item) ([]Item, error) {
	var all []Item
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		all = append(all, items(page)...)
	}
	return all, nil
}

// eachPage visits the pages of a Kubernetes list, so that only one is held at a time.
func eachPage[Page metav1.ListInterface](
	ctx context.Context, list func(context.Context, metav1.ListOptions) (Page, error), fieldSelector string, visit func(Page),
) error {
	options := metav1.ListOptions{Limit: pageSize, FieldSelector: fieldSelector}
	for {
		pageCtx, cancel := context.WithTimeout(ctx, callTimeout)
		page, err := list(pageCtx, options)
		cancel()
		if err != nil {
			return err
		}
		visit(page)
		options.Continue = page.GetContinue()
		if options.Continue == "" {
			return nil
		}
	}
}
